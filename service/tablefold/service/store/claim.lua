-- Takes the next work for the archive, from some shards.
-- KEYS: each shard's closing and leaving. ARGV: the time, until when others leave these alone, the
-- latest close that may leave Redis, and the most to take from each key.
-- The reply is how many wait to be archived, those to archive now, and those that may leave.

local now, held_until, closed_by, most = unpack(ARGV)
local backlog, closing, leaving = 0, {}, {}
for at = 1, #KEYS, 2 do
  backlog = backlog + redis.call('ZCARD', KEYS[at])
  for _, listing in ipairs(redis.call('ZRANGE', KEYS[at], '-inf', now, 'BYSCORE', 'LIMIT', 0, most)) do
    redis.call('ZADD', KEYS[at], held_until, listing)
    closing[#closing + 1] = listing
  end
  for _, head in ipairs(redis.call('ZRANGE', KEYS[at + 1], '-inf', closed_by, 'BYSCORE', 'LIMIT', 0, most)) do
    leaving[#leaving + 1] = head
  end
end
return { backlog, closing, leaving }
