-- Deletes a match's log and its place in the indexes, and tells the other servers.
-- KEYS: the log, then its shard's keys. ARGV: the match's id, its listing, the feed note, and the
-- number and mark of an event that the log must have. If it is another log, the reply is 0.

local denied = denial(KEYS[1], 'UNLINK', 'XADD', 'ZREM', 'HDEL')
if denied then
  return denied
end
if redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', '1')[1] then
  local entry = redis.call('XRANGE', KEYS[1], ARGV[4], ARGV[4])[1]
  if not entry or entry[2][4] ~= ARGV[5] then
    return 0
  end
end
if redis.call('UNLINK', KEYS[1]) == 1 then
  redis.call('XADD', KEYS[2], '0-*', 'g', ARGV[3])
end
redis.call('ZREM', KEYS[3], ARGV[1])
redis.call('ZREM', KEYS[4], ARGV[2])
redis.call('HDEL', KEYS[5], ARGV[2])
return 1
