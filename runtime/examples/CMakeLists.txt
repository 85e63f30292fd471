add_compile_options(-O0) # they mostly sleep, and compile far sooner this way

foreach(outage backlog noisy_neighbour zombies back_pressure clever_handler)
  string(REPLACE _ - name runtime-example-${outage})
  add_executable(${name} ${outage}.cpp)
  target_link_libraries(${name} PRIVATE poolguard::runtime)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endforeach()

add_executable(runtime-example-metrics metrics.cpp)
target_link_libraries(runtime-example-metrics PRIVATE poolguard::prometheus prometheus-cpp::pull)
