-- Compare and append, for a batch of matches. This is the only lock that there is.
--
-- ARGV[1] is how long a feed may grow, and ARGV[2] how many missed entries to send back. Then, for
-- each match: where in KEYS its log is, and its shard's keys; its id; the head that the server
-- expects, as an entry id and a mark; its next deadline; its feed note; its listing and summary;
-- and a count of new entries, followed by the id, record and mark of each.
--
-- The reply for a match is 0 if it was written, the entries that the server has missed, or what is
-- wrong with its log. A match is checked before its first write, since a script can't be undone.

local feed_length, page = ARGV[1], ARGV[2]

local function compare(log, head, mark)
  local found = redis.pcall('XRANGE', log, head, '+', 'COUNT', page)
  if found.err then
    return 'damaged'
  end
  if head ~= '0-0' then
    local first = table.remove(found, 1)
    if not first or first[1] ~= head or first[2][4] ~= mark then
      return 'diverged'
    end
  end
  if #found > 0 then
    return found
  end
end

local function write(log, shard, at, count)
  local id, due, note, listing, summary = ARGV[at + 2], unpack(ARGV, at + 5, at + 8)
  for entry = at + 10, at + 9 + 3 * count, 3 do
    -- Only the first can fail: Redis refuses an id that the stream has had before.
    local added = redis.pcall('XADD', log, ARGV[entry], 'e', ARGV[entry + 1], 'm', ARGV[entry + 2])
    if type(added) == 'table' then
      return 'damaged'
    end
  end
  if note ~= '' then
    redis.call('XADD', KEYS[shard], 'MAXLEN', '~', feed_length, '0-*', 'g', note)
  end
  if due == 'never' then
    redis.call('ZREM', KEYS[shard + 1], id)
  elseif due ~= '' then
    redis.call('ZADD', KEYS[shard + 1], due, id)
  end
  if summary ~= '' then
    redis.call('ZADD', KEYS[shard + 2], 0, listing)
    redis.call('HSET', KEYS[shard + 3], listing, summary)
  end
  return 0
end

local replies, at = {}, 3
while at <= #ARGV do
  local log, count = KEYS[tonumber(ARGV[at])], tonumber(ARGV[at + 9])
  replies[#replies + 1] = compare(log, ARGV[at + 3], ARGV[at + 4])
    or write(log, tonumber(ARGV[at + 1]), at, count)
  at = at + 10 + 3 * count
end
return replies
