-- Every script on one lottery has these keys, which keys.go describes, and the lottery's ID as its first argument.
local record, entries, entrants, entrantIndex, winners = unpack(KEYS)
local id = table.remove(ARGV, 1)

-- Has the lottery looked at again at a time, or with 0 never.
local function schedule(at) send('lottery-schedule', id, id, digits(at)) end

