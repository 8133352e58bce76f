#include "record/gpu/driver_trust.h"

namespace framelens::record {

void DriverTrust::saw(std::string_view driver, capture::GpuApi api, Environment variables) {
  drivers_.try_emplace(std::string(driver), Driver{api, std::move(variables)});
}

void DriverTrust::test_new_drivers(const Console& /*console*/) { batch_.flush(); }

}  // namespace framelens::record
