-- Gives Redis's time, the clock's record, and for each shard the overdue matches with their times.
-- KEYS: a clock key, then the deadline indexes of some shards. ARGV: the most to take from each,
-- the latest time to take, then for each index the time after which to start.

-- This is the probe of Redis's health too, so it fails if play or the feeds would.
local denied = denial(KEYS[2], 'XADD', 'XRANGE', 'XREVRANGE', 'XREAD', 'ZADD', 'ZRANGE', 'ZREM', 'HSET', 'HMGET')
if denied then
  return denied
end
if not redis.acl_check_cmd('TIME') then
  return redis.error_reply('NOPERM The ACL denies TIME')
end
local due = {}
for at = 2, #KEYS do
  local after = '(' .. ARGV[at + 1]
  due[at - 1] = redis.call('ZRANGE', KEYS[at], after, ARGV[2], 'BYSCORE', 'LIMIT', 0, ARGV[1], 'WITHSCORES')
end
local time = redis.call('TIME')
return { time[1], time[2], redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] or '0', due }
