# What `make install` and `make package` ship. No installed file knows where it is installed.
include(GNUInstallDirs)
set(manuals "${CMAKE_BINARY_DIR}/manuals")
file(MAKE_DIRECTORY "${manuals}/man1" "${manuals}/completions")

# Makes manuals/FILE from what a command prints.
function(uir_manual file)
  add_custom_command(OUTPUT "${manuals}/${file}" COMMAND ${ARGN} > "${manuals}/${file}"
    DEPENDS ${tools} mlc.sh scripts/mlc-man-page.sh VERBATIM)
  set(manual_files ${manual_files} "${manuals}/${file}" PARENT_SCOPE)
endfunction()

get_property(tools GLOBAL PROPERTY UIR_TOOLS)
foreach(tool IN LISTS tools)
  uir_manual(man1/${tool}.1 ${tool} --print-man-page)
  uir_manual(completions/${tool} ${tool} --print-completion)
endforeach()
uir_manual(man1/mlc.1 "${PROJECT_SOURCE_DIR}/scripts/mlc-man-page.sh" "${CMAKE_BINARY_DIR}/bin/mlc.sh")
add_custom_target(manuals ALL DEPENDS ${manual_files})
file(CREATE_LINK mlc.sh "${CMAKE_BINARY_DIR}/bin/mlc" SYMBOLIC)

set(share "${CMAKE_INSTALL_DATADIR}")
install(TARGETS ${tools})
install(PROGRAMS mlc.sh "${CMAKE_BINARY_DIR}/bin/mlc" TYPE BIN)
install(FILES "${routes}" DESTINATION share/uir)
install(DIRECTORY "${manuals}/man1" TYPE MAN)
install(DIRECTORY "${manuals}/completions" DESTINATION "${share}/bash-completion")
foreach(name mlc mlc.sh)
  install(FILES scripts/mlc-completion.bash DESTINATION "${share}/bash-completion/completions"
    RENAME ${name})
endforeach()
install(DIRECTORY editors/vim/ DESTINATION "${share}/vim/vimfiles")
install(DIRECTORY editors/vscode DESTINATION "${share}/uir")
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler from ONNX and the .uir tensor IR to fast, exact C and CUDA")
set(CPACK_PACKAGE_DESCRIPTION
  "A pipe of small tools that check, simplify, tile and run .uir programs, and write them as C11.")
set(CPACK_PACKAGE_CONTACT "The uir authors")
set(CPACK_PACKAGE_FILE_NAME "uir-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libc6-dev, curl, graphviz")
include(CPack)
