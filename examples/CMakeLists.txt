add_subdirectory(common)

# sinew_program(NAME): builds the folder NAME as bin/NAME.
function(sinew_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE sinew_app)
endfunction()

sinew_program(grnn)
sinew_program(kmeans)
sinew_program(mrdca)
sinew_program(neocognitron)
sinew_program(perceptron)
sinew_program(sieve)
sinew_program(sinew-info)
sinew_program(som)
sinew_program(tour)
sinew_program(ubisom)
