-- Deletes a match's log and its place in the indexes, and tells the other servers.
-- KEYS: the log, then its shard's keys. ARGV: the match's id, its listing and the feed note.

if redis.call('UNLINK', KEYS[1]) == 1 then
  redis.call('XADD', KEYS[2], '0-*', 'g', ARGV[3])
end
redis.call('ZREM', KEYS[3], ARGV[1])
redis.call('ZREM', KEYS[4], ARGV[2])
redis.call('HDEL', KEYS[5], ARGV[2])
return 0
