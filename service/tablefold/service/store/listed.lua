-- Reads some indexes back together, and gives the summaries that contain each of some byte strings.
-- KEYS: each index's listings, followed by its summaries.
-- ARGV: the two ends of a span, newest first; how many to read from an index; and those strings.
-- The reply is the listing that all the indexes were read back to, or nothing if all have ended; how
-- many matches that was; and a listing and a summary for each that was kept.

local denied = denial(KEYS[1], 'ZREVRANGEBYLEX', 'HMGET')
if denied then
  return denied
end
local count, wanted = tonumber(ARGV[3]), { unpack(ARGV, 4) }

-- Lua's own comparison follows the locale.
local function is_older(listing, other)
  for at = 1, #other do
    local mine, theirs = listing:byte(at) or -1, other:byte(at)
    if mine ~= theirs then
      return mine < theirs
    end
  end
  return false
end

local function has_all(summary)
  for _, part in ipairs(wanted) do
    if not summary:find(part, 1, true) then
      return false
    end
  end
  return true
end

local reached = ''
for key = 1, #KEYS, 2 do
  local last = redis.call('ZREVRANGEBYLEX', KEYS[key], ARGV[1], ARGV[2], 'LIMIT', count - 1, 1)[1]
  if last and is_older(reached, last) then
    reached = last
  end
end
local oldest, seen, kept = reached == '' and ARGV[2] or '[' .. reached, 0, {}
for key = 1, #KEYS, 2 do
  local listings = redis.call('ZREVRANGEBYLEX', KEYS[key], ARGV[1], oldest)
  seen = seen + #listings
  for at, summary in ipairs(listings[1] and redis.call('HMGET', KEYS[key + 1], unpack(listings)) or {}) do
    if summary and has_all(summary) then
      kept[#kept + 1] = { listings[at], summary }
    end
  end
end
return { reached, seen, kept }
