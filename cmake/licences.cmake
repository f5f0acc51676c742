# The libraries that are compiled into the engine. Each is given by its name in Debian, and then in vcpkg.
set(POLYGLOW_COMPILED_IN libstb-dev|stb libglm-dev|glm nlohmann-json3-dev|nlohmann-json libfmt-dev|fmt
    libtomlplusplus-dev|tomlplusplus libnanoflann-dev|nanoflann opencl-clhpp-headers|opencl libutfcpp-dev|utfcpp
    libkissfft-dev|kissfft fonts-roboto-unhinted|roboto)

# polyglow_install_licences(FOLDER LIBRARY...) installs the licence of each such library.
function(polyglow_install_licences folder)
  foreach(part IN LISTS ARGN)
    string(REPLACE "|" ";" part "${part}")
    list(GET part 0 package)
    list(GET part 1 name)
    set(terms "/usr/share/doc/${package}/copyright")
    if(VCPKG_INSTALLED_DIR)
      set(terms "${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/${name}/copyright")
    endif()
    install(FILES "${terms}" DESTINATION "${folder}" RENAME "${name}.txt" OPTIONAL)
  endforeach()
  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION "${folder}" OPTIONAL)
endfunction()
