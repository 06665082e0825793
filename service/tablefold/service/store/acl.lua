-- This goes before every script. A script can't be undone, so it asks the ACL before it writes.

-- An error that names those of the commands which the ACL denies on this key, or nil.
local function denial(key, ...)
  local denied = {}
  for _, name in ipairs({ ... }) do
    local is_allowed
    -- Redis wants as many arguments as a real call has, but looks only at the key.
    if name == 'XREAD' then
      is_allowed = redis.acl_check_cmd(name, 'STREAMS', key, '0')
    elseif name == 'UNLINK' then
      is_allowed = redis.acl_check_cmd(name, key)
    else
      is_allowed = redis.acl_check_cmd(name, key, '0', '0', '0')
    end
    if not is_allowed then
      denied[#denied + 1] = name
    end
  end
  return denied[1] and redis.error_reply('NOPERM The ACL denies ' .. table.concat(denied, ', '))
end

