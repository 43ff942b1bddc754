-- The authors' settings with one change: an output that is off still gets its error, so no class is lost.
return preset "released/cnn-mnist" { output = "relu_pass" }
