# Writes a C file with the text of the files that app/embedded.h names.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} templates/* validation/* configs/*.cfg
     configs/ahmed*.stl configs/naca0012.obj)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(entries "")
foreach(path ${embedded})
  file(READ ${PROJECT_SOURCE_DIR}/${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{\"${path}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded.c @ONLY
     CONTENT "#include \"app/embedded.h\"\nconst Embedded embedded_files[] = {\n@entries@{0}};\n")
