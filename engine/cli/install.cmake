# `cmake --install` and the Debian package. The program carries its presets and plot scripts within it and
# looks for nothing beside itself, so an installed tree may be moved. The copies under share/ are to read,
# copy and run.
include(GNUInstallDirs)
set(shared ${CMAKE_INSTALL_DATADIR}/dbpc)

# Libraries outside the system's folders, as in a conda environment, are still found after installation.
set_target_properties(dbpc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dbpc)
install(DIRECTORY experiments plots DESTINATION ${shared} PATTERN harness EXCLUDE)
install(DIRECTORY baselines DESTINATION ${shared})
install(FILES results/published.csv DESTINATION ${shared}/results)
install(FILES docs/dbpc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES docs/licences.md TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC PATTERN dbpc.1 EXCLUDE)

# The manual links to examples, rules and the committed tables and figures, as they lie in a clone.
install(DIRECTORY results/full DESTINATION ${shared}/results FILES_MATCHING PATTERN *.md PATTERN *.png
        PATTERN runs-v* EXCLUDE PATTERN others EXCLUDE)
file(RELATIVE_PATH shared_from_docs ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/dbpc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(folder baselines experiments results)
  file(CREATE_LINK ${shared_from_docs}/${folder} ${PROJECT_BINARY_DIR}/links/${folder} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${folder} TYPE DOC)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The dbpc developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Trains predictive-coding networks and their baselines on images, runs studies written in Lua,
and turns the results into tables and figures.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, curl, dataset-fashion-mnist, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS npm)
include(CPack)
