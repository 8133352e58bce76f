# The tests compile their programs themselves. This target only tells the lint how to read them.
add_library(hook_programs OBJECT EXCLUDE_FROM_ALL
  cold_cases.c entries.c game.c hazards.cpp inlined.cpp plugin.c same_lua.c throwing_plugin.cpp)
target_link_libraries(hook_programs PRIVATE framelens::framelens)

foreach(name functions hazards inlines)
  framelens_end_to_end_test(${name})
endforeach()
