! Sections reach the core where they lie, and with their elements in array element order.
module spy
  use, intrinsic :: iso_c_binding, only: c_ptr
  implicit none
  type(c_ptr), bind(C) :: spied(2)
end module

program sections
  use, intrinsic :: iso_c_binding
  use checks
  use spy
  implicit none

  call start()
  call triplets()
  call components()
  call high_ranks()
  call finish()

contains

  subroutine arrived(in, out, holds, what)
    type(c_ptr), intent(in) :: in, out
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    call check(c_associated(spied(1), in) .and. c_associated(spied(2), out), "no copy of "//what)
    call check(holds, "the elements of "//what)
  end subroutine

  subroutine triplets()
    integer, target :: u(-1:10, 0:8, 3), v(400), scalar
    integer, allocatable, target :: heap(:, :)
    integer, pointer :: part(:, :)

    u = reshape(integers(size(u), -999, 999), shape(u))
    call lks_copy(u, v(:324))
    call arrived(c_loc(u), c_loc(v), all(v(:324) == [u]), "a whole array")
    call lks_copy(u(1:8, 1:7, :), v(2:336:2))
    call arrived(c_loc(u(1, 1, 1)), c_loc(v(2)), all(v(2:336:2) == [u(1:8, 1:7, :)]), "an interior")
    call lks_copy(u(9:0:-3, 4, 3:1:-1), v(12:1:-1))
    call arrived(c_loc(u(9, 4, 3)), c_loc(v(12)), all(v(12:1:-1) == [u(9:0:-3, 4, 3:1:-1)]), &
        "negative strides")
    call lks_copy(u(3, 3, 3), scalar)
    call arrived(c_loc(u(3, 3, 3)), c_loc(scalar), scalar == u(3, 3, 3), "a scalar")
    allocate (heap, source=u(:, :, 2))
    call lks_copy(transpose(heap), v(:108))
    call arrived(c_loc(heap), c_loc(v), all(v(:108) == [transpose(heap)]), "a transpose")
    part => u(0:10:2, 2:5, 2)
    call lks_copy(part(2:, :), v(:20))
    call arrived(c_loc(u(2, 2, 2)), c_loc(v), all(v(:20) == [u(2:10:2, 2:5, 2)]), "a pointer")
    call dummies(u(1:9:4, :, 1), u, v)
  end subroutine

  subroutine dummies(shaped, sized, v)
    integer, intent(in), target :: shaped(:, :), sized(12, *)
    integer, intent(inout), target :: v(:)

    call lks_copy(shaped, v(:27))
    call arrived(c_loc(sized(3, 1)), c_loc(v(1)), all(v(:27) == [shaped]), "an assumed shape")
    call lks_copy(sized(2:3, :5), v(:10))
    call arrived(c_loc(sized(2, 1)), c_loc(v(1)), all(v(:10) == [sized(2:3, :5)]), &
        "part of an assumed size")
  end subroutine

  ! The compiler may copy these. The arrays are allocatable because gfortran 12 damages such a one
  ! if its components go straight to C.
  subroutine components()
    type cell
      integer(int8) :: tag
      real(real64) :: mass, velocity(3)
    end type
    type(cell), allocatable, target :: cells(:)
    complex(real64), allocatable, target :: z(:)
    real(real64), pointer :: masses(:), parts(:, :)
    real(real64), target :: x(50), y(48)
    integer :: i

    x = reals(50)
    allocate (cells, source=[(cell(1, x(i), 0), i=1, 50)])
    call lks_copy(cells%mass, cells%velocity(2))
    call check(all([(bits(cells(i)%velocity) == [0_int64, bits(x(i)), 0_int64], i=1, 50)]) .and. &
        all(cells%tag == 1), "components")
    masses => cells%mass
    call lks_copy(masses(3:), y)
    call check(all(bits(y) == bits(x(3:))), "part of a pointer to components")
    call lks_copy(x([9, 4]), y(:2))
    call check(all(bits(y(:2)) == bits([x(9), x(4)])), "a vector subscript")

    allocate (z(50), source=(1.0_real64, 0.0_real64))
    call c_f_pointer(c_loc(z), parts, [2, 50])
    call lks_copy(x, parts(2, :))
    call arrived(c_loc(x), c_loc(parts(2, 1)), all(bits(aimag(z)) == bits(x)) .and. &
        all(nint(real(z)) == 1), "imaginary parts, through a pointer")
  end subroutine

  subroutine high_ranks()
    integer, target :: u(3, 2, 2, 1, 2, 2, 3, 2, 1, 2, 2, 2, 1, 2, 3), v(size(u))
    integer :: total

    u = reshape(integers(size(u), -999, 999), shape(u))
    call lks_copy(u, v)
    call arrived(c_loc(u), c_loc(v), all(v == [u]), "rank 15")
    associate (part => u(1:3:2, :, :, :, :, :, 1:2, :, :, :, 2:1:-1, :, :, :, 1:3:2))
      call lks_copy(part, v(:size(part)))
      call arrived(c_loc(u(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1)), c_loc(v), &
          all(v(:size(part)) == [part]), "a section of rank 15")
    end associate
    call lks_reduce(LKS_SUM, u(:, :, :, :, :, :, :0, :, :, :, :, :, :, :, :), total)
    call check(total == 0, "an empty section of rank 15")
  end subroutine
end program
