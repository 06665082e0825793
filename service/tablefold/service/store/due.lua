-- Gives Redis's time, and the matches that are overdue by more than ARGV[1] microseconds.
-- KEYS: the deadline indexes of some shards. ARGV[2]: the most to take from each.

local time = redis.call('TIME')
local before = string.format('%.0f', time[1] * 1000000 + time[2] - ARGV[1])
local due = {}
for _, key in ipairs(KEYS) do
  for _, id in ipairs(redis.call('ZRANGE', key, '-inf', before, 'BYSCORE', 'LIMIT', 0, ARGV[2])) do
    due[#due + 1] = id
  end
end
return { time[1], time[2], due }
