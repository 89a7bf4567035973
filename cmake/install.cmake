# What is installed: below a prefix, as a Debian package, or in a wheel.
include(GNUInstallDirs)

set(shipped ${PROJECT_BINARY_DIR}/shipped)
file(MAKE_DIRECTORY ${shipped})
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(
    TARGET handoff POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}
            -DPROGRAM=$<TARGET_FILE:handoff> -DOUT=${shipped}
            -P ${PROJECT_SOURCE_DIR}/cmake/describe.cmake
    VERBATIM)
endif()

# The program holds these packages' code, so their licences go with it.
file(READ LICENSE notices)
foreach(package IN LISTS licensed)
  file(READ ${licence_of_${package}} text)
  string(APPEND notices "\n\n== ${package} ==\n\n${text}")
endforeach()
file(WRITE ${shipped}/copyright "${notices}")

install(TARGETS handoff)
install(FILES ${shipped}/handoff.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${shipped}/bash DESTINATION share/bash-completion/completions RENAME handoff)
install(FILES ${shipped}/fish DESTINATION share/fish/vendor_completions.d RENAME handoff.fish)
# Debian's zsh looks in a folder of its own below /usr, and in the usual one below other prefixes.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${shipped}/zsh\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${folder}\"
       RENAME _handoff)")
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE ${shipped}/copyright
        DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY schemas DESTINATION share/handoff)
# The manual links to them.
file(CREATE_LINK ../../handoff/schemas ${shipped}/schemas SYMBOLIC)
install(FILES ${shipped}/schemas DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(SKBUILD)
  set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
  install(PROGRAMS $<TARGET_FILE:handoff> release/handoff-gate DESTINATION ${SKBUILD_SCRIPTS_DIR} ${in_wheel})
  install(FILES ${shipped}/handoff.1.gz DESTINATION ${SKBUILD_DATA_DIR}/share/man/man1 ${in_wheel})
  install(FILES ${shipped}/copyright DESTINATION ${SKBUILD_METADATA_DIR}/licenses ${in_wheel})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "Handoff <handoff@handoff.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds which of several AI agents' branches can land, and lands them")
set(CPACK_PACKAGE_DESCRIPTION
    "Branches that AI agents write at once can each pass and yet fail together.
Handoff finds the most that pass together, lands the tree that it tested, and
has the rest repaired. It also scores agents under six protocols.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
string(REPLACE x86_64 amd64 architecture "${CMAKE_SYSTEM_PROCESSOR}")
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE "${architecture}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.39)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "podman, python3-pytest")
include(CPack)
