# pip installs no system library, so this names all that are missing at once.

find_package(OpenCL QUIET)
find_package(fmt QUIET)
find_path(SINEW_CLBLAST_INCLUDE_DIR clblast_c.h)

set(missing)
if(NOT OpenCL_FOUND)
  list(APPEND missing ocl-icd-opencl-dev)
endif()
if(NOT SINEW_CLBLAST_INCLUDE_DIR)
  list(APPEND missing libclblast-dev)
endif()
if(NOT fmt_FOUND)
  list(APPEND missing libfmt-dev)
endif()
if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Sinew needs the headers of OpenCL, CLBlast and fmt, and some are missing. "
                      "On Debian or Ubuntu, run: apt-get install ${missing}")
endif()
