# What all figures share. Places are in inches from the top left corner, and type is in points.
set encoding utf8
Formats = "png svg pdf"
terminal(format) = "set terminal ".( \
    format eq "png" ? sprintf("pngcairo size %.0f,%.0f fontscale 3.125 linewidth 4.17 pointscale 4.17", 300. * Width, 300. * Height) : \
    format eq "svg" ? sprintf("svg size %.0f,%.0f fontscale 1.333 linewidth 1.333 dashlength 0.5", 96. * Width, 96. * Height) : \
                      sprintf("pdfcairo size %f,%f fontscale 0.75 linewidth 2 pointscale 1", Width, Height) \
    )." enhanced font '".Font.",8' background 'white'"
X(inches) = inches / (1. * Width)
Y(inches) = 1 - inches / (1. * Height)

unset key
set clip two
Axes = "set border 3 linewidth 0.6; set tics nomirror out scale 0.55; ". \
       "set grid ytics back linetype 1 linecolor rgb '#E8E8E8' linewidth 0.4"

# Series have Okabe and Ito's colours for the colour-blind, then three of Paul Tol's. Dashes and marks tell them
# apart in grey.
# Style 100 + i is the error bar of series i, and 200 + i the i-th line for reference.
Colours = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #000000 #56B4E9 #882255 #999933 #332288"
Marks = "7 5 9 13 11 15 6 4 8"
set dashtype 2 (9, 5)
set dashtype 3 (2, 4)
set dashtype 4 (10, 4, 2, 4)
set dashtype 5 (18, 5)
colour(i) = word(Colours, (i - 1) % 10 + 1)
mark(i) = int(word(Marks, (i - 1) % 9 + 1))
mark_size(size) = size * (format eq "svg" ? 1.8 : 1)
dashes(i) = (i - 1 + (i - 1) / 10) % 5 + 1
styles(i, rgb) = \
            sprintf("set style line %d linecolor rgb '%s' linewidth 1.1 dashtype %d pointtype %d pointsize %g;", \
                    i, rgb, dashes(i), mark(i), mark_size(mark(i) <= 7 ? 0.36 : 0.48)). \
            sprintf("set style line %d linecolor rgb '%s' linewidth 0.6 dashtype solid;", 100 + i, rgb). \
            sprintf("set style line %d linecolor rgb '#555555' linewidth 0.8 dashtype %d", 200 + i, (i - 1) % 4 + 2)

# Both change steadily in lightness. Viridis is for any metric, and the blues for shares that are mostly zero.
Viridis = 'defined (0 "#440154", 1 "#3B528B", 2 "#21918C", 3 "#5EC962", 4 "#FDE725")'
Blues = 'defined (0 "#FFFFFF", 0.01 "#E4EFF9", 0.1 "#B0D2E8", 0.4 "#5BA3D0", 1 "#08306B")'
unset colorbox
