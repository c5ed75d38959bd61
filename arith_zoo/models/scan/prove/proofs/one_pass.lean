/-! ## The wiring: one pass from the ones -/

def onePass (row : Nat) (xs ys : List Nat) : List Nat := (pass row (max xs.length ys.length + spare) xs ys 0).1

theorem openings_checked : ∀ row < table.length, keepsAll row 0 (opening row) base yDigits = true ∧
    HasRoom ((xWeight row).toNat + yWeight.toNat) (opening row) := by decide +kernel

theorem onePass_exact {row a ys} {law : Nat} (small : row < table.length) (dy : Digits yDigits ys)
    (sum : xWeight row * (a : Nat) + yWeight * valueIn base ys + opening row = law) :
    value (onePass row (digits a) ys) = law := by
  have ⟨opens, room⟩ := openings_checked row small
  have dx := digits_digits a
  have le {ds n} (h : Digits base ds) (long : ds.length ≤ n) : valueIn base ds < base ^ n :=
    Nat.lt_of_lt_of_le (value_lt h) (Nat.pow_le_pow_right (by decide) long)
  have fits := room.fits (Nat.lt_of_lt_of_le (digits_length a) (Nat.le_max_left _ ys.length))
    (le dx (Nat.le_max_left ..)) (le (fun d h => Nat.lt_of_lt_of_le (dy d h) (by decide)) (Nat.le_max_right ..))
  have ⟨_, h⟩ := pass_congruent small (max (digits a).length ys.length + spare)
    (keepsAll_sound opens dx.head dy.head) dx.tail dy.tail
  have whole := (settled (pass_lt ..) h).1
  simp only [total, show answerBase = base from rfl, value_digits, sum] at whole fits
  exact Int.ofNat_inj.1 (whole (Int.natCast_nonneg _) fits).2
