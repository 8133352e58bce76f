# The part of the recorder that is about hooked functions.
target_sources(framelens_record PRIVATE
  call_ledger.cpp call_stack.cpp detour_map.cpp event_reader.cpp function_catalog.cpp
  hook_collector.cpp hooked_module.cpp inline_rows.cpp messages.cpp module_server.cpp
  plan_warnings.cpp)
if(FRAMELENS_TESTS)
  target_sources(record_test PRIVATE call_ledger_test.cpp)
endif()
