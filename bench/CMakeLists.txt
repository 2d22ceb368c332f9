# One program for each peer, so that each is built the way its users would build it. run.py runs them.

find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(primesieve REQUIRED IMPORTED_TARGET primesieve)
set(SINEW_BENCH_ARCH native CACHE STRING "The -march of the peers that run on the host")

add_executable(bench_sinew sinew_main.cpp sinew_arrays.cpp sinew_loops.cpp sinew_pairs.cpp
                           sinew_images.cpp sinew_precision.cpp sinew_gradients.cpp
                           sinew_linalg.cpp sinew_training.cpp)
target_link_libraries(bench_sinew PRIVATE sinew_app)

add_executable(
  bench_everyday
  everyday/main.cpp everyday/convolutions.cpp everyday/indexing.cpp everyday/maps.cpp
  everyday/normalisations.cpp everyday/order.cpp everyday/pairs.cpp everyday/products.cpp
  everyday/recurrences.cpp everyday/solvers.cpp everyday/stencils.cpp)
target_link_libraries(bench_everyday PRIVATE sinew::compiled)

add_executable(bench_boost boost_compute.cpp)
target_link_libraries(bench_boost PRIVATE Boost::boost OpenCL::OpenCL fmt::fmt Threads::Threads)

add_executable(bench_reference reference.cpp reference_pairs.cpp)
target_link_libraries(bench_reference PRIVATE OpenMP::OpenMP_CXX fmt::fmt)

add_executable(bench_host host_arrays.cpp host_loops.cpp host_pairs.cpp)
target_link_libraries(bench_host PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX fmt::fmt
                                         PkgConfig::primesieve)
target_compile_options(bench_host PRIVATE -O3 -march=${SINEW_BENCH_ARCH} -ffast-math)

# run.py times the compiler on this one.
add_library(bench_ten_lines OBJECT ten_lines.cpp)
target_link_libraries(bench_ten_lines PRIVATE sinew::compiled)

add_custom_target(bench DEPENDS bench_sinew bench_everyday bench_boost bench_reference bench_host)

# This one stands alone, and starts the ubisom-server that lies beside it.
if(TARGET ubisom-server)
  add_executable(bench_server server.cpp)
  target_link_libraries(bench_server PRIVATE ubisom_wire)
  add_dependencies(bench_server ubisom-server)
endif()

if(SINEW_HAS_MPI)
  add_executable(bench_ranks ranks.cpp)
  target_link_libraries(bench_ranks PRIVATE sinew::compiled MPI::MPI_CXX)
endif()
