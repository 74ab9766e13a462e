-- Every script starts with this. A script checks first and writes last, because Redis keeps
-- what was written before an error. It returns {'ok', values...} or {reason, values...}.

-- The runner's own arguments come last, and are taken off so that scripts never see them.
local now = tonumber(table.remove(ARGV)) -- in milliseconds
local operation = '' -- set by run.lua

-- Redis's Lua prints numbers of over 14 digits in exponent form.
local function digits(n) return string.format('%.0f', n) end

local function join(...) return table.concat({ ... }, '\255') end

local function split(record)
  local fields, from = {}, 1
  repeat
    local at = string.find(record, '\255', from, true)
    fields[#fields + 1] = string.sub(record, from, (at or 0) - 1)
    from = at and at + 1
  until not at
  return fields
end

