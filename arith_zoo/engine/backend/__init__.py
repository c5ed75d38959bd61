"""The few things that differ between Keras's back ends: compiling, devices and export."""
