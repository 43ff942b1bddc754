# Builds and runs dbpc without root. docs/install.md has the commands.
name: dbpc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake >=3.18
  - ninja
  - make
  - pkg-config
  - openblas * *pthreads*
  - lua 5.4.*
  - gsl
  - jansson
  - nettle 3.*
  - zlib
  - libpng
  - libjpeg-turbo
  - libarchive
  - libexif
  - libutf8proc
  - curl
  - cmocka
  - gnuplot
