/-! ## Room for the answer -/

/-- `weight * n + constant` fits one column and the spare ones, for any digit `n`. -/
abbrev HasRoom (weight : Nat) (constant : Int) : Prop :=
  weight ≤ base ^ spare ∧ weight * (base - 1 : Int) + constant < (base ^ spare : Nat) * base

/-- One digit is the tightest case. -/
theorem HasRoom.fits {v w constant : Int} {x y n : Nat} (h : HasRoom (v.toNat + w.toNat) constant) (positive : 0 < n)
    (hx : x < base ^ n) (hy : y < base ^ n) : v * x + w * y + constant < (base ^ (n + spare) : Nat) := by
  have one : base ≤ base ^ n := Nat.le_self_pow (by omega) _
  have ⟨light, fits⟩ := h
  rw [Nat.pow_add, Nat.mul_comm, Int.natCast_mul]
  generalize base ^ n = top, base ^ spare = room at *
  have most (u : Int) (z : Nat) (hz : z < top) : u * z ≤ u.toNat * (top - 1 : Int) :=
    Int.mul_le_mul (by omega) (by omega) (by omega) (by omega)
  have := most v x hx
  have := most w y hy
  have := Int.mul_le_mul_of_nonneg_right (Int.ofNat_le.2 light) (show 0 ≤ (top - base : Int) by omega)
  simp only [Int.natCast_add, Int.add_mul, Int.mul_sub] at *
  omega
