framelens_module(patch
  SOURCES code_scan.cpp entry_plan.cpp function_list.cpp instruction.cpp relocations.cpp
          trampolines.cpp
  USES framelens_binary framelens_wire
  PRIVATE_USES Zydis::Zydis)
