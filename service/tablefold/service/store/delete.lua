-- Deletes a match's log and its place in the indexes.
-- KEYS: the log, then its shard's keys. ARGV: the match's id, its listing, a feed note for the other
-- servers or nothing, and the number and mark of an event that the log must have, or 0 for any log.
-- If it is another log, the reply is 0.

local log, feed, deadlines, listed, summaries, unlisted, unlisted_summaries, closing = unpack(KEYS)
local id, listing, note, seq, mark = unpack(ARGV)

local denied = denial(log, 'UNLINK', 'XADD', 'ZREM', 'HDEL')
if denied then
  return denied
end
if seq ~= '0' and redis.call('XREVRANGE', log, '+', '-', 'COUNT', '1')[1] then
  local entry = redis.call('XRANGE', log, seq, seq)[1]
  if not entry or entry[2][4] ~= mark then
    return 0
  end
end
if redis.call('UNLINK', log) == 1 and note ~= '' then
  redis.call('XADD', feed, '0-*', 'g', note)
end
redis.call('ZREM', deadlines, id)
for _, index in ipairs({ listed, unlisted, closing }) do
  redis.call('ZREM', index, listing)
end
redis.call('HDEL', summaries, listing)
redis.call('HDEL', unlisted_summaries, listing)
return 1
