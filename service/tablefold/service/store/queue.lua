-- The queue. A ticket leaves `waiting` in the step that gives it its one answer, or with none.
-- KEYS: waiting, a hash from players to tickets, each of which starts with its id and its table;
-- leases, the players by when their tickets lapse; answers, a hash by player and id; and when
-- each lapses.
-- ARGV: the step, the time, and the step's own.

local waiting, leases, answers, answered = unpack(KEYS)
local step, now = ARGV[1], tonumber(ARGV[2])
local ID, ID_AND_TABLE, MOST_WAITING, MOST_ANSWERS = 32, 40, 10000, 200000
-- Anyone can make withdrawals by the thousand, so they are soon forgotten.
local PLANS_LAST, WITHDRAWALS_LAST = 600000000, 60000000
local WITHDRAWN, FULL, REUSED = 'withdrawn', 'full', 'reused'

local function id_of(player)
  local ticket = redis.call('HMGET', waiting, player)[1]
  return ticket and ticket:sub(1, ID)
end

local function answer_to(player, id)
  return redis.call('HMGET', answers, player .. id)[1]
end

local function take_out(player)
  redis.call('HDEL', waiting, player)
  redis.call('ZREM', leases, player)
end

local function give(player, id, answer)
  redis.call('HSET', answers, player .. id, answer)
  local lapses = now + (answer == WITHDRAWN and WITHDRAWALS_LAST or PLANS_LAST)
  redis.call('ZADD', answered, string.format('%d', lapses), player .. id)
  if id_of(player) == id then
    take_out(player)
  end
end

local function is_crowded()
  return redis.call('ZCARD', answered) >= MOST_ANSWERS
end

for _, player in ipairs(redis.call('ZRANGE', leases, '-inf', ARGV[2], 'BYSCORE')) do
  take_out(player)
end
for _, key in ipairs(redis.call('ZRANGE', answered, '-inf', ARGV[2], 'BYSCORE', 'LIMIT', 0, 200)) do
  redis.call('HDEL', answers, key)
  redis.call('ZREM', answered, key)
end

local steps = {}

-- Keeps tickets waiting until a time. Only one that is new may withdraw another of its player's.
function steps.hold()
  local until_, is_new, replies = ARGV[3], ARGV[4] == '1', {}
  for at = 5, #ARGV, 2 do
    local player, ticket = ARGV[at], ARGV[at + 1]
    local id, current = ticket:sub(1, ID), id_of(player)
    local answer = answer_to(player, id)
    if not answer and current == id then
      local kept = redis.call('HMGET', waiting, player)[1]
      answer = kept:sub(1, ID_AND_TABLE) ~= ticket:sub(1, ID_AND_TABLE) and REUSED
    elseif not answer then
      if current and not is_new then
        give(player, id, WITHDRAWN)
        answer = WITHDRAWN
      elseif is_crowded() or redis.call('ZCARD', leases) >= MOST_WAITING then
        answer = FULL
      else
        if current then
          give(player, current, WITHDRAWN)
        end
        redis.call('HSET', waiting, player, ticket)
      end
    end
    if not answer then
      redis.call('ZADD', leases, until_, player)
    end
    replies[#replies + 1] = answer or ''
  end
  return replies
end

function steps.look()
  return redis.call('HVALS', waiting)
end

-- Gives all of these tickets the one answer, if all are still waiting.
function steps.match()
  for at = 4, #ARGV, 2 do
    if id_of(ARGV[at]) ~= ARGV[at + 1] then
      return 0
    end
  end
  for at = 4, #ARGV, 2 do
    give(ARGV[at], ARGV[at + 1], ARGV[3])
  end
  return 1
end

-- For good, even if the ticket has yet to arrive. With no id, it is the one that is waiting.
function steps.withdraw()
  local player = ARGV[3]
  local id = ARGV[4] ~= '' and ARGV[4] or id_of(player)
  local answer = id and answer_to(player, id)
  if id and not answer and (id == id_of(player) or not is_crowded()) then
    give(player, id, WITHDRAWN)
  end
  return answer or WITHDRAWN
end

-- With no answer, since its player may be coming back through another server.
function steps.drop()
  if id_of(ARGV[3]) == ARGV[4] then
    take_out(ARGV[3])
  end
  return 0
end

return steps[step]()
