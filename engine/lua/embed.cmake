# Writes OUTPUT, the C table of embedded.h, from FILES. Their names are their paths under ROOT.
set(arrays "")
set(entries "")
set(index 0)
foreach(file ${FILES})
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND entries "    {\"${name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"lua/embedded.h\"\n${arrays}const EmbeddedFile embedded_files[] = {\n${entries}    {0}};\n")
