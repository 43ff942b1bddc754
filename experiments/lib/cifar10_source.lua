-- JPEG is lossy, so a copy of CIFAR-10 as JPEG files is not the set on which others' figures were measured.
local source = {}

---An arm's name, which says so if `data` has "jpeg" or "jpg" in it.
---@param name string
---@return fun(settings: table): string
function source.marked(name)
  return function(settings) return name .. (settings.data:lower():find "jpe?g" and ", JPEG copy" or "") end
end

return source
