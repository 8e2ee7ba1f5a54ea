#pragma once

/// Marks a name of the installed interface. The library hides every other.
#define SOFTSIM_PUBLIC __attribute__((visibility("default")))
