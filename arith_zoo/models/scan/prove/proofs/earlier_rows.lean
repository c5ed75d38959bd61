/-! ## The wiring: a pass over the digits of the earlier rows, for each digit of a -/

def earlierRows (a : List Nat) : List Nat := rows (a.length + spare + a.length) (fun d => d) (fun _ ds => 0 :: ds) a

theorem openings_checked : square.toNat + linear.toNat ≤ base ^ spare ∧
    ∀ row < base, keepsAll row 0 (opening row) 1 firstYs = true := by decide +kernel

theorem earlierRows_exact {a law : Nat} (sum : (square * a + linear) * a = law) :
    value (earlierRows (digits a)) = law := by
  rw [earlierRows]
  refine rows_exact (fun ds => (square * value ds + linear) * value ds) (Int.mul_zero _) (fun d ds => ?_)
    (fun d small ds dx => ?_) (digits_digits a) (by rwa [value, value_digits]) ?_
  · simp only [value, valueIn, xWeight, opening, square, linear, multiplier, base, answerBase]
    grind
  · exact ⟨small, dx, fun _ => keepsAll_sound (openings_checked.2 d small) Nat.one_pos⟩
  · have short := value_lt (digits_digits a)
    rw [value_digits] at short
    have factor : square * a + linear ≤ ((square.toNat + linear.toNat) * base ^ (digits a).length : Nat) := by
      have := Int.mul_le_mul (show square ≤ square.toNat by omega) (Int.ofNat_le.2 (Nat.le_of_lt short))
        (by omega) (by omega)
      have := Nat.le_mul_of_pos_right linear.toNat (Nat.zero_lt_of_lt short)
      simp only [Nat.add_mul, Int.natCast_add, Int.natCast_mul] at *
      omega
    have most := Int.mul_le_mul_of_nonneg_right factor (Int.natCast_nonneg a)
    rw [sum, ← Int.natCast_mul, Int.ofNat_le] at most
    rw [Nat.pow_add, Nat.pow_add, Nat.mul_comm (answerBase ^ (digits a).length)]
    exact Nat.lt_of_le_of_lt most (Nat.mul_lt_mul_of_le_of_lt (Nat.mul_le_mul_right _ openings_checked.1) short
      (Nat.mul_pos (Nat.pow_pos (by decide)) (Nat.zero_lt_of_lt short)))
