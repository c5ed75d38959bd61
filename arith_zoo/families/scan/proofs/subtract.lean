/-! ## Subtraction -/

def scan (a b : List Nat) : List Nat := (pass 0 (max a.length b.length + 1) a b 0).1

theorem checked : Closed 0 ∧ (0, 0, base) ∈ states 0 := by decide +kernel

theorem scan_digits {a b} (da : Digits a) (db : Digits b) (ordered : value b ≤ value a) :
    value (scan a b) = value a - value b := by
  have ha := lt_pow da (show _ ≤ max a.length b.length + 1 by omega)
  exact (pass_exact checked.1 checked.2 da db (head_tail db).1 ha (by omega)
    (by simp only [xWeight, yWeight]; omega) (by omega)).2

theorem scan_is_exact (a b : Nat) (ordered : b ≤ a) : value (scan (digits a) (digits b)) = a - b := by
  simpa only [value_digits] using scan_digits (digits_digits a) (digits_digits b) (by simpa only [value_digits])
