# The Python package. pip builds it through scikit-build-core, which copies python/whorl and sets SKBUILD.
if(SKBUILD)
  # A wheel holds no links, so the library has just one name.
  set_property(TARGET libwhorl PROPERTY VERSION)
  set_property(TARGET libwhorl PROPERTY SOVERSION)
  install(TARGETS libwhorl LIBRARY DESTINATION whorl PUBLIC_HEADER DESTINATION whorl)
  install(TARGETS whorl DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

# Any other build has it in its own folder python/, for PYTHONPATH. Python cannot load a sanitized library.
if(WHORL_SANITIZE)
  return()
endif()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/whorl)
file(GLOB python_files CONFIGURE_DEPENDS python/whorl/*.py python/whorl/py.typed)
foreach(path ${python_files} ${PROJECT_BINARY_DIR}/libwhorl.so)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/python/whorl/${name} SYMBOLIC)
endforeach()
