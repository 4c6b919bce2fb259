# clang compiles the readers again with libFuzzer and the sanitizers; the rest comes from the library as it is.
find_program(WHORL_CLANG clang REQUIRED)

file(GLOB readers ${PROJECT_SOURCE_DIR}/case/*.c ${PROJECT_SOURCE_DIR}/models/*/settings.c)
foreach(source io/stl io/polygons io/table io/columns io/wind_rose io/compass io/weibull io/input io/numbers
        io/scans/scan io/scans/slice io/scans/stack_description io/scans/nrrd
        io/archive geometry/mesh geometry/bvh run/identity geometry/topology/shells geometry/topology/winding solver/state_io numerics/numerics run/checkpoint output/output_archive
        analysis/results analysis/steady tests/fuzz/readers)
  list(APPEND readers ${PROJECT_SOURCE_DIR}/${source}.c)
endforeach()
if(WHORL_CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(cuda_runtime $<TARGET_FILE:CUDA::cudart_static>)
endif()
add_custom_command(OUTPUT fuzz_readers DEPENDS core ${readers} COMMAND_EXPAND_LISTS
  COMMAND ${WHORL_CLANG} -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE
          -DWHORL_VERSION=\\"fuzzed\\" -DWHORL_BUILD=WHORL_VERSION -I${PROJECT_SOURCE_DIR} ${LIBRARIES_CFLAGS}
          ${WHORL_GLIB_INTERFACE} ${readers} $<TARGET_FILE:core>
          ${cuda_runtime} ${LIBRARIES_LDFLAGS} ${WHORL_TEEM} ${MPI_C_LIBRARIES} ${OpenMP_C_LIBRARIES} -o fuzz_readers)
add_custom_target(fuzzers ALL DEPENDS fuzz_readers)

function(whorl_fuzz reader runs)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${reader})
  file(GLOB seeds ${ARGN})
  file(MAKE_DIRECTORY ${folder})
  list(JOIN seeds , seeds)
  whorl_test(fuzz_${reader} ${CMAKE_COMMAND} -E chdir ${folder} ${CMAKE_COMMAND} -E env WHORL_FUZZ=${reader}
             WHORL_FUZZ_CASE=${PROJECT_SOURCE_DIR}/tests/analysis/checkpoints/format1_fixed16.cfg
             ${CMAKE_CURRENT_BINARY_DIR}/fuzz_readers -seed=1 -runs=${runs} -timeout=20 -verbosity=0
             -error_exitcode=1 # its default, 77, would pass for a skip
             -print_final_stats=1 -seed_inputs=${seeds})
  set_tests_properties(fuzz_${reader} PROPERTIES COST 10)
endfunction()

whorl_fuzz(stl 5000 ${PROJECT_SOURCE_DIR}/configs/*.stl *.stl)
whorl_fuzz(table 5000 *.csv ${PROJECT_SOURCE_DIR}/configs/town_rose.csv)
whorl_fuzz(scan 5000 scan.*)
whorl_fuzz(case 20000 ${PROJECT_SOURCE_DIR}/configs/*.cfg ${PROJECT_SOURCE_DIR}/tests/analysis/checkpoints/*.cfg)
whorl_fuzz(checkpoint 2000 ${PROJECT_SOURCE_DIR}/tests/analysis/checkpoints/format1_fixed16.whorl)
