---A score for `tune`: accuracy, and one point for every 5 dB of the reconstruction from layer 2.
---@param metric function
---@return number
return function(metric) return metric "accuracy" + metric("psnr", 2) / 5 end
