-- Follows a user. A repeat keeps its place, and tells the target again in case the first call died.
-- KEYS: following, index, marks. ARGV: follower and target, each as an ID and a list ID; rank; limit.
local following, index, marks = KEYS[1], KEYS[2], KEYS[3]
local follower, followerListID, target, targetListID, present, limit = unpack(ARGV)

local entry = redis.call('HGET', index, targetListID)
if not entry then
  if redis.call('ZCARD', following) >= tonumber(limit) then return { 'full' } end
  entry = list.next(following, targetListID, '', present)
  list.put(following, index, entry)
  redis.call('HSET', marks, targetListID, present)
end
send('follower', join(follower, target), target, followerListID, digits(list.rank(entry)))
return { 'ok' }
