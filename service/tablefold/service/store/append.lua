-- Compare and append, for a batch of matches. This is the only lock that there is.
--
-- ARGV[1] is how long a feed may grow, and ARGV[2] how many missed entries to send back. ARGV[3] is
-- the batch, packed, since a client spends more on each argument than we do on a whole match.
--
-- The reply for a match is 0 if it was written, the entries that the server has missed, or what is
-- wrong with its log. A match is checked before its first write, since a script can't be undone.

local feed_length, page, batch = ARGV[1], ARGV[2], ARGV[3]

-- Where in KEYS the log is, and its shard's feed and deadlines; the expected head; the count of
-- entries; whether the archive is to take it; the head's mark; the match's id; its next deadline;
-- its listing; its players' terms; its feed note; and its summary. With a summary, five more keys
-- follow the log's.
local MATCH = '>I2I2I4I4B c16 c16 s s s Bc0 I4c0'
-- A record and its mark.
local ENTRY = '>I4c0 c16'
local TERM = 33

local denied = denial(KEYS[1], 'XADD', 'XRANGE', 'XREVRANGE', 'ZADD', 'ZREM', 'HSET', 'HMGET')
if denied then
  return denied
end

-- Whether a command failed because of what the log holds. Any other failure fails the batch.
local function is_damage(reply)
  if reply.err and not (reply.err:find('WRONGTYPE') or reply.err:find('ID specified in XADD')) then
    error(reply)
  end
  return reply.err
end

local function id_of(seq)
  return string.format('%d-0', seq)
end

local function is_at(entry, seq, mark)
  return entry and entry[2][4] == mark and entry[1] == id_of(seq)
end

local function compare(log, head, mark)
  local last = redis.pcall('XREVRANGE', log, '+', '-', 'COUNT', '1')
  if is_at(last[1], head, mark) then
    return nil
  elseif is_damage(last) then
    return 'damaged'
  elseif head == 0 and not last[1] then
    return nil
  end
  local missed = redis.call('XRANGE', log, id_of(head), '+', 'COUNT', page)
  return (head == 0 or is_at(table.remove(missed, 1), head, mark)) and missed or 'diverged'
end

local notes, players = {}, {}

local function seat(key, shard, listing, terms)
  local before = redis.call('HMGET', KEYS[key + 5], listing)[1] or ''
  if before ~= terms then
    for at = 1, #before, TERM do
      redis.call('ZREM', KEYS[key + 4], before:sub(at, at + TERM - 1) .. listing)
    end
    for at = 1, #terms, TERM do
      redis.call('ZADD', KEYS[key + 4], 0, terms:sub(at, at + TERM - 1) .. listing)
    end
    redis.call('HSET', KEYS[key + 5], listing, terms)
    players[shard] = (players[shard] or '') .. terms
  end
end

local function index(key, shard, id, due, note, listing, terms, summary, closing)
  if note ~= '' then
    notes[shard] = (notes[shard] or '') .. note
  end
  if due == 'never' then
    redis.call('ZREM', KEYS[shard + 1], id)
  elseif due ~= '' then
    redis.call('ZADD', KEYS[shard + 1], due, id)
  end
  if summary ~= '' then
    redis.call('ZADD', KEYS[key + 1], 0, listing)
    redis.call('HSET', KEYS[key + 2], listing, summary)
    seat(key, shard, listing, terms)
    if closing == 1 then
      redis.call('ZADD', KEYS[key + 3], 0, listing)
    end
  end
  return 0
end

local replies, at = {}, 1
while at <= #batch do
  local key, shard, head, count, closing, mark, id, due, listing, terms, note, summary, record
  key, shard, head, count, closing, mark, id, due, listing, terms, note, summary, at =
    struct.unpack(MATCH, batch, at)
  local log = KEYS[key]
  local refusal = compare(log, head, mark)
  for seq = head + 1, head + count do
    record, mark, at = struct.unpack(ENTRY, batch, at)
    -- Only the first can fail: Redis refuses an id that the stream has had before.
    if not refusal and is_damage(redis.pcall('XADD', log, id_of(seq), 'e', record, 'm', mark)) then
      refusal = 'damaged'
    end
  end
  replies[#replies + 1] = refusal
    or index(key, shard, id, due, note, listing, terms, summary, closing)
end
for shard, joined in pairs(notes) do
  local fields = players[shard] and { 'g', joined, 'p', players[shard] } or { 'g', joined }
  redis.call('XADD', KEYS[shard], 'MAXLEN', '~', feed_length, '0-*', unpack(fields))
end
return replies
