-- Runs commands of the form NAME KEY ARGUMENT..., in order, even in a full Redis: archiving is what
-- makes room. ARGV[1] is a JSON list of them, each with its key's place in KEYS.

local replies = {}
for at, command in ipairs(cjson.decode(ARGV[1])) do
  command[2] = KEYS[command[2]]
  replies[at] = redis.call(unpack(command))
end
return replies
