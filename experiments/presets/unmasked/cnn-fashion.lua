-- The authors' settings with one change: an output that is off still gets its error, so no class is lost.
return preset "released/cnn-fashion" { output = "relu_pass" }
