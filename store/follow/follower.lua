-- Brings a user's followers in line with what one follower did.
-- KEYS: followers, index. ARGV: the follower's list ID; the follow's rank, or nothing if it has ended.
if ARGV[2] == '' then
  list.remove(KEYS[1], KEYS[2], ARGV[1])
else
  list.put(KEYS[1], KEYS[2], ARGV[2] .. ARGV[1] .. '\0')
end
return { 'ok' }
