/* C++ has bool already. */
