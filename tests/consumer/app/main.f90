program in_fortran
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function kl_launch_scale(stream, n, a, x) bind(c)
      import
      type(c_ptr), value :: stream, x
      integer(c_int), value :: n
      real(c_float), value :: a
    end function

    integer(c_int) function kl_malloc(pointer, size) bind(c)
      import
      type(c_ptr), intent(out) :: pointer
      integer(c_size_t), value :: size
    end function

    integer(c_int) function kl_free(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
  end interface

  integer(c_int), parameter :: kl_error_config = 3, kl_error_shape = 4
  type(c_ptr) :: x

  if (kl_malloc(x, 100 * c_sizeof(0.0_c_float)) /= 0) error stop "kl_malloc"
  if (kl_launch_scale(c_null_ptr, 100, 2.0, x) /= 0) error stop "kl_launch_scale"
  ! The spec refuses these two, which shows that the values arrive.
  if (kl_launch_scale(c_null_ptr, 100, 2.5, x) /= kl_error_config) error stop "a did not arrive"
  if (kl_launch_scale(c_null_ptr, -1, 2.0, x) /= kl_error_shape) error stop "n did not arrive"
  if (kl_free(x) /= 0) error stop "kl_free"
end program
