-- Stops following a user, and tells the target whether or not there was a follow.
-- KEYS: following, index, marks. ARGV: follower and target, each as an ID and a list ID.
local follower, followerListID, target, targetListID = unpack(ARGV)
list.remove(KEYS[1], KEYS[2], targetListID)
redis.call('HDEL', KEYS[3], targetListID)
send('follower', join(follower, target), target, followerListID, '')
return { 'ok' }
