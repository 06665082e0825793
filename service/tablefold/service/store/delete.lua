-- Deletes a match's log and its place in the indexes.
-- KEYS: the log, then its shard's keys. ARGV: the match's id, its listing, a feed note for the other
-- servers or nothing, and the number and mark of an event that the log must have, or 0 for any log.
-- If it is another log, the reply is 0.

local log, feed, deadlines, listed, summaries, unlisted, unlisted_summaries, closing = unpack(KEYS)
local seated, seated_in = KEYS[10], KEYS[11]
local id, listing, note, seq, mark = unpack(ARGV)

local denied = denial(log, 'UNLINK', 'XADD', 'ZREM', 'HDEL', 'HMGET')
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
local terms = redis.call('HMGET', seated_in, listing)[1] or ''
for at = 1, #terms, 33 do
  redis.call('ZREM', seated, terms:sub(at, at + 32) .. listing)
end
for _, hash in ipairs({ summaries, unlisted_summaries, seated_in }) do
  redis.call('HDEL', hash, listing)
end
return 1
