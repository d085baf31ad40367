! Lets the shims end the program as Fortran does, with its units flushed.
subroutine error_stop(text, length) bind(C, name="lks_error_stop_")
  use, intrinsic :: iso_c_binding, only: c_char, c_size_t
  implicit none
  integer(c_size_t), value :: length
  character(kind=c_char), intent(in) :: text(length)
  character(length) :: message

  message = transfer(text, message)
  error stop message
end subroutine
