---A score for `tune`: accuracy, less half a point for each dB by which DBPC's worst layer misses Table IV.
---@param quoted number[] Table IV's PSNR, from layer 2 up
---@return function
return function(quoted)
  return function(metric, settings)
    local shortfall = 0
    if settings.rule == "dbpc" then
      for index, psnr in ipairs(quoted) do
        shortfall = math.max(shortfall, psnr - metric("psnr_released", index + 1))
      end
    end
    return metric "accuracy" - shortfall / 2
  end
end
