-- Leaves a server's pulse, and records the outage that it ends, if any.
-- KEYS: the pulse and the outages. ARGV: the server's time, or 0 only to read; the pulse that it
-- last saw if it has served ever since, or else 0; and the end of the last outage that it knows.
-- It gives the pulse, and the outages if there is a new one. Times are in microseconds.

local WRITE_AFTER, SHORTEST_OUTAGE, CLOCK_WENT_BACK, MOST_OUTAGES = 4e5, 1e6, 6e7, 256

local now, seen = tonumber(ARGV[1]), tonumber(ARGV[2])
local pulse = tonumber(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2] or 0)
local age = now - pulse
if now > 0 and (age >= WRITE_AFTER or age < -CLOCK_WENT_BACK) then
  -- A pulse from before the one that was seen means that Redis has lost what came between.
  if age > SHORTEST_OUTAGE and not (seen > 0 and pulse >= seen) then
    redis.call('ZADD', KEYS[2], ARGV[1], string.format('%d', pulse))
    if redis.call('ZRANGE', KEYS[2], MOST_OUTAGES, MOST_OUTAGES)[1] then
      -- The oldest two become one, which can only give a player more time.
      local oldest = redis.call('ZRANGE', KEYS[2], 0, 1, 'WITHSCORES')
      redis.call('ZREM', KEYS[2], oldest[1], oldest[3])
      redis.call('ZADD', KEYS[2], oldest[4], string.format('%d', math.min(oldest[1], oldest[3])))
    end
  end
  redis.call('ZADD', KEYS[1], ARGV[1], 'last')
  pulse = now
end
local last_end = redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2] or 0
local is_news = tonumber(last_end) ~= tonumber(ARGV[3])
return { pulse, is_news and redis.call('ZRANGE', KEYS[2], 0, -1, 'WITHSCORES') }
