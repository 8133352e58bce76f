// The steps by which the library sets itself up.
#pragma once

#include "ingame/hooks/session.h"

namespace framelens::hooks {

// Looks up libc's longjmp and the like now, since a signal handler could not.
void find_next_functions();

// Times hooks on empty functions. It uses the stub table, and tells the recorder nothing.
Cost measure_cost();

// Makes the dynamic loader tell us of each library that comes or goes. False if it cannot.
bool follow_loader();

// Offers the recorder each module that is new, and applies its plan.
void hook_new_modules();

}  // namespace framelens::hooks
