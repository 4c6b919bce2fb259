# Tests that take a back end run once on each. Without a GPU the CUDA ones report a skip.
# `ctest --parallel` runs them side by side, the greatest COST first. That is roughly in seconds.
option(WHORL_LINT "Also run scripts/lint as a test, in the folder build-test" OFF)
include(ProcessorCount)
ProcessorCount(cores)
math(EXPR half_the_cores "${cores} / 2")
if(half_the_cores EQUAL 0)
  set(half_the_cores 1)
endif()

# There are more ranks and threads than cores, so none is bound to one, and none may spin while it waits.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
                PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive)
set(backends cpu)
if(WHORL_CUDA)
  list(APPEND backends cuda)
endif()

function(whorl_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE core PkgConfig::CMOCKA)
endfunction()

function(whorl_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3000
                       ENVIRONMENT "${environment};OMP_NUM_THREADS=1;WHORL_SHAPE=0;CUDA_DEVICE_MAX_CONNECTIONS=1")
endfunction()

# A large case has the machine to itself, with all its threads and tuned launches.
function(whorl_full_test name)
  whorl_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS full RUN_SERIAL ON TIMEOUT 86400 ENVIRONMENT "${environment}")
endfunction()

if(WHORL_LINT)
  whorl_test(lint ${PROJECT_SOURCE_DIR}/scripts/lint)
  set_tests_properties(lint PROPERTIES COST 20)
endif()

foreach(directions 9 19 27)
  whorl_test_program(test_operators_${directions} operators/test_operators.c)
  target_compile_definitions(test_operators_${directions} PRIVATE WHORL_Q=${directions} WHORL_FP64)
  whorl_test(operators_${directions} test_operators_${directions})
endforeach()

# These need no back end. A model's own are built only while its folder is there.
file(GLOB unit_tests CONFIGURE_DEPENDS case/test_*.c grid/test_*.c controls/test_*.c analysis/test_statistics.c)
file(GLOB models CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/models/*)
foreach(model ${models})
  file(GLOB own_tests CONFIGURE_DEPENDS ${model}/test_*.c)
  list(APPEND unit_tests ${own_tests})
endforeach()
foreach(source ${unit_tests})
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${source})
  whorl_test_program(test_${name} ${source})
  whorl_test(${name} test_${name})
endforeach()

whorl_test_program(test_utilities lattice/test_utilities.c lattice/loops.c $<$<BOOL:${WHORL_CUDA}>:lattice/loops.cu>)
whorl_test_program(test_communicator comm/test_communicator.c)
whorl_test_program(test_failures analysis/test_failures.c)
whorl_test_program(test_two_fluids solver/test_two_fluids.c)
whorl_test_program(test_library api/test_library.c)
target_link_libraries(test_library PRIVATE libwhorl)
whorl_test(locale localedef -i de_DE -f UTF-8 ${CMAKE_CURRENT_BINARY_DIR}/de_DE.UTF-8)
set_tests_properties(locale PROPERTIES FIXTURES_SETUP locale)

# A program that loads a sanitized library must be sanitized itself, so that build has no examples.
if(NOT WHORL_SANITIZE)
  if(WHORL_CUDA)
    list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
    set(compiler -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_ARCHITECTURES=${architecture})
  else()
    set(compiler -DCMAKE_CUDA_COMPILER=NOTFOUND)
  endif()
  whorl_test(examples ${CMAKE_CURRENT_SOURCE_DIR}/api/build_examples.sh ${PROJECT_BINARY_DIR} ${compiler})
  set_tests_properties(examples PROPERTIES FIXTURES_SETUP examples COST 1000)
  whorl_test(packages ${CMAKE_CURRENT_SOURCE_DIR}/api/build_packages.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(packages PROPERTIES COST 30)
  set(examples --examples ${PROJECT_BINARY_DIR}/examples)
endif()

# Only so that the linter knows how to read them.
function(whorl_lint_only name source)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/${source})
  target_link_libraries(${name} PRIVATE core libwhorl)
  target_compile_definitions(${name} PRIVATE ${ARGN})
endfunction()
set(extension WHORL_Q=9 WHORL_VARIANT=9_POPULATIONS_FP32 WHORL_BUILD="" WHORL_EXTENSION_NAME="" WHORL_EXTENSION_UNIT="")
whorl_lint_only(lint_channel examples/channel.c)
whorl_lint_only(lint_kbc cpu/extension.c ${extension} WHORL_COLLISION=collide_kbc WHORL_EXTENSION_FILE="examples/extensions/kbc.h")
whorl_lint_only(lint_age cpu/extension.c ${extension} WHORL_POST_PROCESSOR=update_age WHORL_EXTENSION_FILE="examples/extensions/age.h")
whorl_lint_only(lint_fuzzer tests/fuzz/readers.c)

file(STRINGS ${PROJECT_SOURCE_DIR}/validation/list.cfg validations REGEX "^[a-z0-9_]+ = {")
string(REPLACE "\\;" "" validations "${validations}")
find_program(WHORL_PYTHON python3)
# On the CPU spare workers fill the time in which mpirun waits. On a GPU a run may keep a second thread busy.
math(EXPR workers_cpu "${cores} + 2")
math(EXPR workers_cuda "(3 * ${cores} + 3) / 4")
foreach(backend ${backends})
  whorl_test(utilities_${backend} test_utilities ${backend})
  set_tests_properties(utilities_${backend} PROPERTIES ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=set:3)
  foreach(ranks 1 4)
    whorl_test(communicator_${backend}_${ranks} ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:test_communicator> ${backend})
  endforeach()
  whorl_test(failures_${backend} ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:test_failures> ${backend}
             ${CMAKE_CURRENT_BINARY_DIR}/failures_${backend}.out)
  whorl_test(two_fluids_${backend} test_two_fluids ${backend})
  set(pytest ${WHORL_PYTHON} -m pytest -q -rsfE tests --whorl $<TARGET_FILE:whorl> --backend ${backend})
  whorl_test(app_${backend} ${pytest} -n ${workers_${backend}} --dist worksteal ${examples})
  # It leaves room for other tests, so that no core is idle while the last of its own finish.
  set_tests_properties(app_${backend} PROPERTIES FIXTURES_REQUIRED examples PROCESSORS ${half_the_cores} COST 500)
  whorl_full_test(app_full_${backend} ${pytest} --full -m full)
  whorl_test(library_${backend} ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:test_library> ${backend}
             ${CMAKE_CURRENT_BINARY_DIR}/library_${backend}.out)
  set_tests_properties(library_${backend} PROPERTIES FIXTURES_REQUIRED locale
                       ENVIRONMENT_MODIFICATION LOCPATH=set:${CMAKE_CURRENT_BINARY_DIR})
  foreach(line ${validations})
    string(REGEX MATCH "^[a-z0-9_]+" name "${line}")
    set(test validate_${name}_${backend})
    set(command $<TARGET_FILE:whorl> validate ${name} --backend ${backend} --output ${CMAKE_CURRENT_BINARY_DIR}/${test}.out)
    if(line MATCHES "full = true")
      whorl_full_test(${test} ${command})
    else()
      whorl_test(${test} ${command})
      set_tests_properties(${test} PROPERTIES LABELS quick COST 10)
    endif()
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "^--backend cuda: ;skipped")
  endforeach()
endforeach()

if(WHORL_FUZZ)
  add_subdirectory(fuzz)
endif()
