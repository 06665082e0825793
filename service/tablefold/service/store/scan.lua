-- Gives SCAN's next cursor, and some logs' keys, each with its last record.
-- KEYS: any key of the shard, by which a Cluster finds its node. ARGV: the cursor and a pattern.

local denied = denial(KEYS[1], 'XREVRANGE')
if denied then
  return denied
end
local found, logs = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 500, 'TYPE', 'stream'), {}
for _, key in ipairs(found[2]) do
  local last = redis.call('XREVRANGE', key, '+', '-', 'COUNT', '1')[1]
  logs[#logs + 1] = last and { key, last[2][2] }
end
return { found[1], logs }
