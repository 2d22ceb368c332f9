# Starts the programs that run under mpirun. Only they link with MPI, and only if it is there.

add_library(sinew_job STATIC job.cpp)
target_link_libraries(sinew_job PUBLIC sinew_app)
if(SINEW_HAS_MPI)
  target_link_libraries(sinew_job PRIVATE MPI::MPI_CXX)
  target_compile_definitions(sinew_job PRIVATE SINEW_PROGRAMS_USE_MPI)
endif()
