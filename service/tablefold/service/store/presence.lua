-- Notes who is connected to this server, and gives who is connected to the others.
-- KEYS: the servers, by when each counts as dead. A server's own hash, from a match's id to the
-- hashes of those connected, has that key's name followed by the server's, so it is in the same slot.
-- ARGV: this server, the time, its new time of death or nothing, and a JSON list of the changes and
-- one of the matches that it asks about.
-- The reply is whether this server was known, and for each other server a list of answers.

local servers, me, now, dies_at = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
local changes, asked = cjson.decode(ARGV[4]), cjson.decode(ARGV[5])

for _, dead in ipairs(redis.call('ZRANGE', servers, '-inf', now, 'BYSCORE')) do
  redis.call('UNLINK', servers .. ':' .. dead)
  redis.call('ZREM', servers, dead)
end
local was_known, answers = 0, {}
for _, server in ipairs(redis.call('ZRANGE', servers, 0, -1)) do
  if server == me then
    was_known = 1
  elseif asked[1] then
    answers[#answers + 1] = redis.call('HMGET', servers .. ':' .. server, unpack(asked))
  end
end
if dies_at ~= '' then
  redis.call('ZADD', servers, dies_at, me)
elseif was_known == 0 then
  return { 0, answers }
end
for _, change in ipairs(changes) do
  if change[2] == '' then
    redis.call('HDEL', servers .. ':' .. me, change[1])
  else
    redis.call('HSET', servers .. ':' .. me, change[1], change[2])
  end
end
return { was_known, answers }
