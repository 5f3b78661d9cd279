#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// What a server needs from the operating system.
namespace motes::platform {

// "localhost" if the system does not tell.
std::string host_name();

// Makes a new temporary folder that only this user can enter. Throws std::system_error.
std::filesystem::path make_private_folder();

// Lets a restarted server take its port again at once, but never lets two servers share a port.
void prepare_listening_socket(std::uintptr_t socket);

}  // namespace motes::platform
